"""The handlers of the RPCs, in a class for each subject."""
