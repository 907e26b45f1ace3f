-- BigQuery differs from Trino and Athena in its tokens: # opens a comment, double quotes hold a
-- string, and a backslash escapes.
CREATE OR REPLACE TEMP MACRO comment_pattern() AS $$--[^\n]*|/\*(?:[^*]|\*+[^*/])*\*+/$$;
CREATE OR REPLACE TEMP MACRO trino_string_pattern() AS $$'[^']*'$$;
CREATE OR REPLACE TEMP MACRO bigquery_string_pattern() AS
    $$(?s:'''(?:\\.|[^\\])*?'''|"""(?:\\.|[^\\])*?"""|'(?:\\.|[^'\\])*'|"(?:\\.|[^"\\])*")$$;

-- Not array_to_string, which inside a CASE computes its list twice.
CREATE OR REPLACE TEMP MACRO comments_among(text, tokens) AS
    coalesce(list_aggregate(
        list_filter(regexp_extract_all(text, tokens), lambda token: ascii(token) IN (35, 45, 47)),
        'string_agg',
        chr(10)
    ), '');

-- Every comment, one to a line. Strings and quoted names are matched so that markers inside them
-- are passed over; a comment is a token that starts with #, - or /.
CREATE OR REPLACE TEMP MACRO comments_of(text, source) AS
    CASE
        -- Most texts have one comment, at the start, or none. That is three times quicker to see.
        WHEN regexp_full_match(
            text, '\s*(?:--[^\n]*\n|/\*[^*]*\*/)?(?:[^-/#]|-[^-/#]|/[^-/#*])*'
        ) THEN regexp_extract(text, comment_pattern())
        WHEN source = 'bigquery' THEN comments_among(
            text, comment_pattern() || '|#[^\n]*|`[^`]*`|' || bigquery_string_pattern()
        )
        ELSE comments_among(text, comment_pattern() || '|"[^"]*"|' || trino_string_pattern())
    END;

-- A whole list of literals goes at once, so IN (1, 2) and IN (3, 4, 5) are the same.
CREATE OR REPLACE TEMP MACRO without_literals(text, comments, strings) AS
    regexp_replace(
        text,
        comments || '|(?:(?:' || strings || '|\b\d+(?:\.\d+)?(?:[eE][-+]?\d+)?\b|\?)[,\s]*)+',
        '',
        'g'
    );

CREATE OR REPLACE TEMP MACRO without_layout(text) AS
    lower(rtrim(
        replace(replace(replace(replace(text, ' ', ''), chr(10), ''), chr(13), ''), chr(9), ''), ';'
    ));

-- Texts share a shape when they differ only in literals, comments, layout and letter case.
CREATE OR REPLACE TEMP MACRO shape_of(text, source) AS
    md5(without_layout(
        CASE WHEN source = 'bigquery'
            THEN without_literals(text, comment_pattern() || '|#[^\n]*', bigquery_string_pattern())
            ELSE without_literals(text, comment_pattern(), trino_string_pattern())
        END
    ))[:12];
