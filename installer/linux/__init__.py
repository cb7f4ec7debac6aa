"""The Linux bundle."""
