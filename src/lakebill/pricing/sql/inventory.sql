-- Objects by class and tier.
SELECT
    max(audited_at), class, tier, sum(objects), sum(size_bytes),
    bool_or(size_bytes IS NULL) AS is_unmeasured
FROM ({audited})
GROUP BY class, tier
ORDER BY class, tier
