-- The tables that star-join.json joins to, with a few rows. Runs on H2, MySQL, MariaDB and PostgreSQL.
CREATE TABLE customer (id INT PRIMARY KEY, name VARCHAR(40) NOT NULL, city VARCHAR(40));
CREATE TABLE product (id INT PRIMARY KEY, title VARCHAR(40) NOT NULL, price DECIMAL(8, 2) NOT NULL);
CREATE TABLE store (code VARCHAR(8) PRIMARY KEY, region VARCHAR(20) NOT NULL);

INSERT INTO customer VALUES (1, 'Customer 1', 'Oslo'), (2, 'Customer 2', 'Rome');
INSERT INTO product VALUES (1, 'Pen', 1.50), (2, 'Notebook', 4.25);
INSERT INTO store VALUES ('S1', 'North'), ('S2', 'South');
