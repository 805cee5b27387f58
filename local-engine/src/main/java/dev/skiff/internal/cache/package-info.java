/**
 * Keeps decoded columns in Arrow memory, shared by every session of an application. It holds inputs
 * only, never the result of a query.
 */
package dev.skiff.internal.cache;
