-- An invented bike hire firm, for PostgreSQL. docs/guides/train.md builds a suite from it.
-- Its rows come from arithmetic, so they are the same on every server.

CREATE TABLE town (
  town_id    integer PRIMARY KEY,
  name       text NOT NULL UNIQUE,
  county     text NOT NULL,
  population integer NOT NULL
);
CREATE TABLE station (
  station_id integer PRIMARY KEY,
  name       text NOT NULL UNIQUE,
  town_id    integer NOT NULL REFERENCES town,
  docks      integer NOT NULL,
  opened_on  date NOT NULL
);
CREATE TABLE bike (
  bike_id     integer PRIMARY KEY,
  name        text NOT NULL UNIQUE,
  kind        text NOT NULL,
  colour      text NOT NULL,
  daily_price numeric(5, 2) NOT NULL,
  station_id  integer NOT NULL REFERENCES station
);
CREATE TABLE rider (
  rider_id  integer PRIMARY KEY,
  name      text NOT NULL UNIQUE,
  plan      text NOT NULL,
  joined_on date NOT NULL,
  town_id   integer NOT NULL REFERENCES town
);
CREATE TABLE trip (
  trip_id    integer PRIMARY KEY,
  rider_id   integer NOT NULL REFERENCES rider,
  bike_id    integer NOT NULL REFERENCES bike,
  started_on date NOT NULL,
  minutes    integer NOT NULL
);

INSERT INTO town VALUES
  (11, 'Aldermere', 'Wexshire', 48210), (12, 'Brindlow', 'Wexshire', 12975), (13, 'Caddon', 'Norrow', 83140),
  (14, 'Dunhaven', 'Norrow', 27630), (15, 'Elsworthy', 'Tarnland', 9480), (16, 'Fennick', 'Tarnland', 61725),
  (17, 'Garrowby', 'Holmark', 35090), (18, 'Hythering', 'Holmark', 19340);

INSERT INTO station
SELECT 100 + n,
       (ARRAY['Mill', 'Abbey', 'Ferry', 'Orchard', 'Castle', 'Market'])[n % 6 + 1] || ' ' || (ARRAY['Lane', 'Square', 'Green', 'Wharf'])[n / 6 + 1],
       11 + n * n * 7 % 29 % 8, 10 + n * 17 % 41, date '2019-03-01' + n * 211 % 1500
FROM generate_series(0, 23) AS n;

INSERT INTO bike
SELECT 500 + n,
       (ARRAY['Swift', 'Merry', 'Quiet', 'Bold', 'Lucky', 'Nimble', 'Steady', 'Brave'])[n % 8 + 1] || ' ' ||
       (ARRAY['Otter', 'Heron', 'Badger', 'Wren', 'Stoat', 'Plover', 'Marten', 'Finch', 'Vole', 'Curlew'])[n / 8 + 1],
       (ARRAY['city', 'electric', 'cargo', 'folding', 'tandem'])[n * n % 31 % 5 + 1],
       (ARRAY['red', 'blue', 'green', 'yellow', 'black', 'white'])[n * 11 % 37 % 6 + 1],
       8 + n * 53 % 97 * 0.25, 100 + n * 19 % 83 % 24
FROM generate_series(0, 79) AS n;

INSERT INTO rider
SELECT 2000 + n,
       (ARRAY['Ada', 'Bram', 'Cleo', 'Dev', 'Edith', 'Farid', 'Greta', 'Hugo', 'Imani', 'Jonas'])[n % 10 + 1] || ' ' ||
       (ARRAY['Ashdown', 'Birkett', 'Corvane', 'Dellow', 'Eskell', 'Farrant', 'Gosling', 'Hallam', 'Ingleby', 'Jessop', 'Kestrel', 'Lowrie'])[n / 10 + 1],
       (ARRAY['casual', 'monthly', 'annual', 'student'])[n * 13 % 43 % 4 + 1],
       date '2021-01-04' + n * 379 % 1090, 11 + n * 23 % 59 % 8
FROM generate_series(0, 119) AS n;

INSERT INTO trip
SELECT 70000 + n, 2000 + n * n % 607 % 120, 500 + n * 71 % 601 % 80, date '2024-01-01' + n * 137 % 366, 5 + n * 89 % 613
FROM generate_series(0, 599) AS n;
