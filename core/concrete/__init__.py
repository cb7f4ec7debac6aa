"""What is known of concrete: meanings, units, classes, materials and test formulas."""
