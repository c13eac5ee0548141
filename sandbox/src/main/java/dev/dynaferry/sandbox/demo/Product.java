package dev.dynaferry.sandbox.demo;

import dev.dynaferry.item.Item;
import dev.dynaferry.item.Value;
import java.math.BigDecimal;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/** A row of the demo's price list, which is both a line of CSV and the item that it must become. */
record Product(int number, BigDecimal price) {
  static Product numbered(int number) {
    return new Product(number, BigDecimal.valueOf(99 + number * 37L % 5000, 2));
  }

  /** As a German spreadsheet saves it: with a title, semicolons and decimal commas. */
  static String csv(List<Product> products) {
    return products.stream()
        .map(
            product ->
                String.join(
                    ";",
                    product.sku(),
                    "\"" + product.name() + "\"",
                    product.price.toPlainString().replace('.', ','),
                    product.barcode()))
        .collect(
            Collectors.joining(
                "\r\n", "\uFEFFPrice list;;;\r\n\r\nsku;name;price;barcode\r\n", "\r\n"));
  }

  Product dearer() {
    return new Product(number, price.add(BigDecimal.ONE));
  }

  Item item() {
    return Item.of(
        Map.of(
            "sku", new Value.Text(sku()),
            "name", new Value.Text(name()),
            "price", new Value.Num(price.toPlainString()),
            "barcode", new Value.Text(barcode())));
  }

  private String sku() {
    return "sku-" + number;
  }

  private String name() {
    return "Käse; size " + number % 12;
  }

  private String barcode() {
    return "00" + (40_000 + number);
  }
}
