"""What the handlers of several subjects share."""
