-- A made-up orchard, with names as people type them in a spreadsheet.
CREATE TABLE "Growing Region" ("Region ID" INTEGER PRIMARY KEY, "Region Name" TEXT, "Rainfall (mm)" INTEGER, "soil-type" TEXT);
CREATE TABLE "Grower's List" (
  "Grower #" INTEGER PRIMARY KEY, "Full Name" TEXT, "Region ID" INTEGER REFERENCES "Growing Region",
  "Year Joined" INTEGER, "Organic (Y/N)" TEXT, "Größe ha" REAL);
CREATE TABLE "order" (
  id INTEGER PRIMARY KEY, "Grower #" INTEGER REFERENCES "Grower's List", "Variety.Name" TEXT,
  "Weight, kg" INTEGER, "% Bruised" REAL, "Picked On" TEXT, "the ""best"" crate" TEXT, photo BLOB);

CREATE TEMP TABLE n AS WITH RECURSIVE c(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM c WHERE i < 240) SELECT i FROM c;

INSERT INTO "Growing Region" SELECT key + 1, value, 410 + key * 67 % 290, json_extract('["loam", "chalk", "clay"]', '$[' || (key % 3) || ']')
FROM json_each('["Ashcombe", "Brill Vale", "Corran", "Dunmere", "Elsing", "Farley Down", "Gorse Hill", "Hallow Fen"]');

INSERT INTO "Grower's List"
SELECT 100 + a.key * 6 + b.key, a.value || ' ' || b.value, 1 + (a.key * 3 + b.key * 5) % 8, 1961 + (a.key * 6 + b.key) * 17 % 59,
  iif((a.key + b.key) % 3, 'N', 'Y'), 2.5 + (a.key * 6 + b.key) * 13 % 47
FROM json_each('["Anouk", "Bastien", "Chiara", "Dagny", "Emeka", "Farid"]') a, json_each('["Oakes", "O''Hara", "Quill", "Rusk", "Sandoval", "Tamura"]') b;

INSERT INTO "order"
SELECT 5000 + i, 100 + i * 7 % 36, json_extract('["Russet", "Pippin", "Bramley", "Cox", "Winesap"]', '$[' || (i * i % 7 % 5) || ']'),
  300 + i * 37 % 541, i * 11 % 97 / 4.0, date('2021-08-01', (i * 5 % 401) || ' days'), 'crate ' || char(65 + i % 9) || (i % 4), zeroblob(4)
FROM n;
