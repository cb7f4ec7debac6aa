"""What every layer shares: errors, progress, settings, records, files and number formats."""
