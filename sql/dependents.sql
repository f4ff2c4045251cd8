-- Lists the objects outside a run's schema that dropping it would drop or alter. The parameter is
-- the schema's name.
WITH RECURSIVE inside (class, object, schema) AS (
  SELECT classid, objid, nspname::text
  FROM pg_depend JOIN pg_namespace n ON (refclassid, refobjid) = (n.tableoid, n.oid)
  WHERE nspname = ?
  UNION
  -- Their indexes, triggers, defaults, row types and extension members count as inside too.
  SELECT d.classid, d.objid, i.schema
  FROM pg_depend d JOIN inside i ON (d.refclassid, d.refobjid) = (i.class, i.object)
  WHERE d.deptype = 'e'
     OR d.deptype <> 'n'
    AND coalesce((pg_identify_object(d.classid, d.objid, 0)).schema, i.schema) IN (i.schema, 'pg_toast')
)
SELECT DISTINCT regexp_replace(pg_describe_object(d.classid, d.objid, d.objsubid), '^rule _RETURN on ', '')
FROM pg_depend d JOIN inside i ON (d.refclassid, d.refobjid) = (i.class, i.object)
WHERE (d.classid, d.objid) NOT IN (SELECT class, object FROM inside)
ORDER BY 1
