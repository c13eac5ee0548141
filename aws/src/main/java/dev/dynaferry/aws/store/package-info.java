/** The file store, on S3. */
@NullMarked
package dev.dynaferry.aws.store;

import org.jspecify.annotations.NullMarked;
