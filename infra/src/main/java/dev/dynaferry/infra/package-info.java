/** The CDK constructs, and the app that builds them from a config file. */
@NullMarked
package dev.dynaferry.infra;

import org.jspecify.annotations.NullMarked;
