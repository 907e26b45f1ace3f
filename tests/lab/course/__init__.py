"""A package, so that its labs are gone before other tests start."""
