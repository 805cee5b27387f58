/** How a setting is declared and read. Each module declares its own settings with these types. */
package dev.skiff.internal.setting;
