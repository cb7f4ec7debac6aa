"""What a trained model says of new mixes, and their chance of meeting a limit."""
