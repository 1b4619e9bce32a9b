"""What a view adds for a front end that knows no rules: a picture, forms and names."""
