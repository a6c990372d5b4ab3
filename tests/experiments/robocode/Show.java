import java.lang.reflect.*;
import java.util.*;

/** Prints any value of the translator's as JSON, in which records and tuples are lists. */
class Show {
    static void line(Object... values) { System.out.println(json(values)); }

    static String json(Object value) {
        if (value instanceof Float) return String.valueOf((double) (Float) value);
        if (value == null || value instanceof Number || value instanceof Boolean) return String.valueOf(value);
        StringJoiner parts = new StringJoiner(",", "[", "]");
        if (value.getClass().isArray()) {
            for (int index = 0; index < Array.getLength(value); index++) parts.add(json(Array.get(value, index)));
        } else {
            try {
                for (Field field : value.getClass().getDeclaredFields()) {
                    field.setAccessible(true);
                    parts.add(json(field.get(value)));
                }
            } catch (IllegalAccessException error) {
                throw new IllegalStateException(error);
            }
        }
        return parts.toString();
    }
}
