/** The settings of datasets and targets: what they mean, and how they are read and checked. */
@NullMarked
package dev.dynaferry.config;

import org.jspecify.annotations.NullMarked;
