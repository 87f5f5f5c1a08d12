"""What steps 2 to 4 work out from the training part."""
