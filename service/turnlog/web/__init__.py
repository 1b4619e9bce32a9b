"""The pages that the HTTP port serves."""
