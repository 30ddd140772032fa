-- Keeps SQLite busy building, indexing, joining and sorting.
CREATE TABLE item AS
WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 500000)
SELECT i AS id, i * 7919 % 10007 AS kind, printf('%x-%d', i * 2654435761, i % 97) AS name
FROM n;
CREATE INDEX item_by_name ON item(name);
CREATE INDEX item_by_kind ON item(kind);
SELECT count(*) FROM item a JOIN item b ON a.id = b.kind WHERE a.name < b.name;
SELECT count(*) FROM (SELECT kind, max(name) FROM item GROUP BY kind ORDER BY 2);
SELECT count(DISTINCT substr(name, 2, 5)) FROM item WHERE name LIKE '%a%';
