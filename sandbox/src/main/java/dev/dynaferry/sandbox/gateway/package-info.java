/**
 * The one endpoint in front of the sandbox's servers. It adds what they lack: AWS's limits,
 * permissions, the smaller services, a call log and injected faults.
 */
@NullMarked
package dev.dynaferry.sandbox.gateway;

import org.jspecify.annotations.NullMarked;
