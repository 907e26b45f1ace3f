-- The catalogue: a few narrow columns, and the 256 numbers by which the web shop's search ranks it.
CREATE TABLE course_week.products AS
SELECT
    CAST(id AS integer) AS product_id,
    format('Product %04d', id) AS name,
    format('Brand %02d', id * 31 % 80) AS brand,
    format('Supplier %03d', id * 17 % 240) AS supplier,
    50 + id * 7919 % 2000 AS weight_grams,
    transform(
        sequence(1, 256),
        part -> CAST(from_big_endian_64(xxhash64(to_big_endian_64(id * 256 + part))) / 1e19 AS real)
    ) AS embedding
FROM UNNEST(sequence(0, {products} - 1)) AS ids (id)
