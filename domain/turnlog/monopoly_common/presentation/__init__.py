"""The shared facts and the table, in words and as a picture."""
