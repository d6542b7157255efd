"""What every command's results share: a figure style, an HTML report and tidy CSV files."""
