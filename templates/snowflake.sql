-- The tables that snowflake.json joins to, with a few rows. Runs on H2, MySQL, MariaDB and PostgreSQL.
CREATE TABLE country (code CHAR(2) PRIMARY KEY, name VARCHAR(40) NOT NULL);
CREATE TABLE region (id INT PRIMARY KEY, name VARCHAR(40) NOT NULL, country_code CHAR(2) NOT NULL);
CREATE TABLE customer (
    id INT, valid_from DATE, valid_to DATE, name VARCHAR(40) NOT NULL, region_id INT NOT NULL,
    PRIMARY KEY (id, valid_from));

INSERT INTO country VALUES ('NO', 'Norway'), ('IT', 'Italy');
INSERT INTO region VALUES (10, 'Vestland', 'NO'), (20, 'Lazio', 'IT');
-- Ann moves on the first of March.
INSERT INTO customer VALUES
    (1, '2025-01-01', '2026-03-01', 'Ann', 10),
    (1, '2026-03-01', NULL, 'Ann', 20),
    (2, '2026-01-01', NULL, 'Bob', 20);
