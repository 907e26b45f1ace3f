-- The rows of the audit $audit. A prefix inside another is already counted there.
WITH chosen AS (
    SELECT
        rtrim(prefix, '/') || '/' AS folder,
        if($audit = 'first', arg_min(audit_id, audited_at), arg_max(audit_id, audited_at)) AS audit_id
    FROM storage
    WHERE $audit IN ('first', 'latest', audit_id)
    GROUP BY folder
),

outermost AS (
    SELECT audit_id
    FROM chosen
    ANTI JOIN chosen AS wider ON chosen.folder <> wider.folder AND chosen.folder ^@ wider.folder
)

FROM storage SEMI JOIN outermost USING (audit_id)
