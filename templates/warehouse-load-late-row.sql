INSERT INTO customer VALUES (103, 'C-03', 'Cleo');
