/* A retailer's star schema, about 25 MB as Parquet. Each statement gives one table's rows. */

-- calendar
SELECT day_id, day, year(day) AS year, quarter(day) AS quarter, month(day) AS month,
  day_id DIV 7 AS week, date_format(day, 'EEEE') AS weekday, dayofweek(day) IN (1, 7) AS weekend
FROM (SELECT int(id) AS day_id, date_add(DATE '2022-01-01', int(id)) AS day FROM range(0, 1096, 1, 1));

-- stores
SELECT int(id) AS store_id, concat('Store ', id) AS store, concat('City ', id % 45) AS city,
  elt(int(id % 5) + 1, 'North', 'South', 'East', 'West', 'Central') AS region,
  elt(pmod(hash(id), 3) + 1, 'Mall', 'Street', 'Outlet') AS format,
  300 + pmod(hash(id, 1), 4000) AS floor_area
FROM range(0, 120, 1, 1);

-- suppliers
SELECT int(id) AS supplier_id, concat('Supplier ', id) AS supplier,
  elt(pmod(hash(id), 6) + 1, 'DE', 'FR', 'CN', 'US', 'BR', 'IN') AS country
FROM range(0, 300, 1, 1);

-- products
SELECT int(id) AS product_id, concat('Product ', substr(md5(string(id)), 1, 12)) AS product,
  concat('Department ', id % 8) AS department, concat('Category ', id % 64) AS category,
  concat('Brand ', pmod(hash(id), 400)) AS brand, pmod(hash(id, 1), 300) AS supplier_id,
  CAST(1 + pmod(hash(id, 2), 9000) / 100 AS decimal(7, 2)) AS unit_cost
FROM range(0, 12000, 1, 1);

-- customers
SELECT int(id) AS customer_id, concat('Customer ', substr(md5(string(-id)), 1, 16)) AS customer,
  elt(pmod(hash(id), 4) + 1, 'Consumer', 'Family', 'Student', 'Business') AS segment,
  elt(pmod(hash(id, 1), 5) + 1, 'Gold', 'Silver', 'Silver', 'Basic', NULL) AS tier,
  1945 + pmod(hash(id, 2), 60) AS birth_year, pmod(hash(id, 3), 120) AS home_store_id
FROM range(0, 60000, 1, 1);

-- promotions
SELECT int(id) AS promotion_id, concat('Campaign ', id DIV 5) AS campaign,
  elt(int(id % 4) + 1, 'Email', 'TV', 'Social', 'Flyer') AS medium
FROM range(0, 200, 1, 1);

-- sales
SELECT id AS sale_id, id DIV 4 AS basket_id, int(id DIV 4 * 4 * 1096 DIV 900000) AS day_id,
  pmod(hash(id DIV 4), 120) AS store_id,
  IF(pmod(hash(id DIV 4, 1), 20) = 0, NULL, pmod(hash(id DIV 4, 2), 60000)) AS customer_id,
  int(12000 * pow(pmod(hash(id, 3), 100000) / 100000, 2)) AS product_id,
  IF(pmod(hash(id, 4), 3) = 0, pmod(hash(id, 5), 200), NULL) AS promotion_id,
  elt(pmod(hash(id DIV 4, 6), 4) + 1, 'store', 'store', 'web', 'app') AS channel,
  1 + pmod(hash(id, 7), 9) AS quantity,
  CAST(2 + pmod(hash(id, 8), 90000) / 100 AS decimal(9, 2)) AS amount,
  CAST(pmod(hash(id, 9), 2000) / 100 AS decimal(7, 2)) AS discount,
  pmod(hash(id, 10), 40000) / 1000 AS weight
FROM range(0, 900000, 1, 2);

-- returns
SELECT id * 13 + pmod(hash(id), 13) AS sale_id, 1 + pmod(hash(id, 1), 30) AS days_later,
  elt(pmod(hash(id, 2), 4) + 1, 'Damaged', 'Wrong size', 'Late', 'Unwanted') AS cause,
  CAST(1 + pmod(hash(id, 3), 30000) / 100 AS decimal(9, 2)) AS refund
FROM range(0, 69000, 1, 1);

-- stock_levels
SELECT int(id DIV 12000) * 28 AS day_id, int(id % 12000) AS product_id,
  pmod(hash(id), 500) AS on_hand
FROM range(0, 468000, 1, 1);

-- targets
SELECT int(id % 120) AS store_id, 2022 + int(id DIV 1440) AS year, 1 + int(id DIV 120 % 12) AS month,
  CAST(80000 + pmod(hash(id), 30000) AS decimal(12, 2)) AS target
FROM range(0, 4320, 1, 1);
