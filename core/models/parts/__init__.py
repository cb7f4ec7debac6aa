"""What several families of model share."""
