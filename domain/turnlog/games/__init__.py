"""The games that ship with turnlog. Each registers through an entry point, as a plug-in does."""
