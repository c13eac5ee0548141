/** The part of IAM that Dynaferry relies on: identity policies, roles and their sessions. */
@NullMarked
package dev.dynaferry.sandbox.iam;

import org.jspecify.annotations.NullMarked;
