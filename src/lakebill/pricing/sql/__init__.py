from lakebill.files import sql_beside


def statement(name: str, **parts: object) -> str:
    """The SQL in this folder's NAME.sql. Parts are SQL of our own, never users' text."""
    return sql_beside(__file__, name).format(**parts)
