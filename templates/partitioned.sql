-- The tables that partitioned.json joins to, with a few rows. Runs on H2, MySQL, MariaDB and PostgreSQL.
CREATE TABLE customer (id INT PRIMARY KEY, name VARCHAR(40) NOT NULL, city VARCHAR(40));
CREATE TABLE product (id INT PRIMARY KEY, title VARCHAR(40) NOT NULL, price DECIMAL(8, 2) NOT NULL);

INSERT INTO customer VALUES (1, 'Ann', 'Oslo'), (2, 'Bob', 'Rome');
INSERT INTO product VALUES (1, 'Pen', 1.50), (2, 'Notebook', 4.25);
