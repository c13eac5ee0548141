targets:
  - name: prices
    table: Catalogue
    table_handling: USE_EXISTING
    operation: UPDATE
    rename: {Artikel: sku, Preis: price, Bestand: stock}
    only_columns: [sku, price, stock]
