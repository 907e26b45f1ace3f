"""What a table's readers would read if its files were laid out another way."""
