"""Which columns of which table are read, filtered or joined on, and by whom."""
