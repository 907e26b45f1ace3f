"""What the rules about filters, merges, rebuilds and tests share."""
