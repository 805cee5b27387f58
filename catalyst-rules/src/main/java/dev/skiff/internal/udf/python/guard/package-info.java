/**
 * The plan and the operator above translated Python UDFs. They give the original functions the rows
 * that fail a guard.
 */
package dev.skiff.internal.udf.python.guard;
