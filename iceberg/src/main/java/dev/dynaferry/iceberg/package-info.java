/** Iceberg tables in a folder, whose metadata Iceberg's own library writes. */
@NullMarked
package dev.dynaferry.iceberg;

import org.jspecify.annotations.NullMarked;
