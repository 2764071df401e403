"""What the text says about names, whether or not it runs."""
