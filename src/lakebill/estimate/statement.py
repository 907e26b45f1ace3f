from lakebill.sqltext.statement import BadStatementError, Statement, parse_statement, read_sql

__all__ = ["BadStatementError", "Statement", "parse_statement", "read_sql"]
