-- Values as every format writes them. Absent is null; present but unreadable is negative, as no
-- quantity can be, and stage.sql rejects the record for it.

CREATE MACRO unreadable() AS -1;

CREATE MACRO whole(text) AS CASE
    WHEN contains(text, '.') AND NOT regexp_matches(text, '\.0$|e') THEN unreadable()
    WHEN text <> '' THEN coalesce(try_cast(text AS BIGINT), unreadable())
END;

-- ISO 8601, or a Unix time whose size tells seconds from milliseconds and microseconds.
CREATE MACRO moment(text) AS make_timestamp(coalesce(
    epoch_us(try_cast(text AS TIMESTAMPTZ)),
    [
        try_cast(n * CASE WHEN n < 1e11 THEN 1e6 WHEN n < 1e14 THEN 1e3 WHEN n < 1e17 THEN 1 END AS BIGINT)
        FOR n IN [abs(try_cast(text AS DOUBLE))]
    ][1]
));

CREATE MACRO seconds_between(start, finish) AS
    CASE WHEN finish >= start THEN (epoch_us(finish) - epoch_us(start)) / 1e6 END;

CREATE MACRO dotted(parts) AS
    CASE WHEN len(parts) = 1 THEN parts[1] ELSE array_to_string(parts, '.') END;

CREATE MACRO unwrapped(text, name) AS
    CASE WHEN contains(text, '"' || name || '"') THEN coalesce(text -> name, text) ELSE text END;

CREATE MACRO scan(name, columns, bytes, "rows") AS {
    table_name: name,
    column_names: columns::VARCHAR[],
    scanned_bytes: bytes::BIGINT,
    scanned_rows: "rows"::BIGINT
};

-- Of a list of these, the greatest is the stage whose slowest task is furthest behind.
CREATE MACRO stage_times(typical_ms, slowest_ms) AS
    {gap: coalesce(slowest_ms - typical_ms, -1), typical: typical_ms / 1000, slowest: slowest_ms / 1000};
