/**
 * Skiff's public classes. Everything under {@code dev.skiff.internal} may change in any release.
 */
package dev.skiff;
