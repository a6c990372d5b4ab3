/** Python's arithmetic and indexing, where Java's differ, and the loading of packed arrays. */
static final class Py {
    static long floorDiv(long a, long b) { return b == 0 ? 0 : Math.floorDiv(a, b); }
    static long mod(long a, long b) { return b == 0 ? 0 : Math.floorMod(a, b); }
    static double floorDiv(double a, double b) { return b == 0 ? a / b : Math.rint((a - mod(a, b)) / b); }
    static double mod(double a, double b) {
        double rest = a % b;
        return rest == 0 ? Math.copySign(0, b) : rest < 0 != b < 0 ? rest + b : rest;
    }

    static long min(long a, long b) { return b < a ? b : a; }
    static long max(long a, long b) { return b > a ? b : a; }
    static float min(float a, float b) { return b < a ? b : a; }
    static float max(float a, float b) { return b > a ? b : a; }
    static double min(double a, double b) { return b < a ? b : a; }
    static double max(double a, double b) { return b > a ? b : a; }

    static long square(long a) { return a * a; }
    static float square(float a) { return a * a; }
    static double square(double a) { return a * a; }
    static long power(long base, long exponent) {
        if (exponent < 0 && Math.abs(base) != 1) return 0;
        long result = 1;
        for (long left = Math.abs(exponent); left > 0; left >>= 1, base *= base) if (left % 2 == 1) result *= base;
        return result;
    }
    static double power(double base, long exponent) {
        double result = 1;
        for (long left = Math.abs(exponent); left > 0; left >>= 1, base *= base) if (left % 2 == 1) result *= base;
        return exponent < 0 ? 1 / result : result;
    }

    static double unsigned(long bits) { return bits >= 0 ? bits : 2.0 * (bits >>> 1 | bits & 1); }

    /** A loop's bound, far enough inside the range of an int for sums of its counter to be right. */
    static int bound(long value) {
        if (Math.abs(value) > 1 << 28) throw new ArithmeticException("a loop that counts to " + value);
        return (int) value;
    }

    /** An index that may count from the end. */
    static int at(long index, int length) { return (int) (index < 0 ? index + length : index); }

    static final class Slice<T> {
        T array;
        int start, length;

        Slice(T array, int start, int length) {
            this.array = array;
            this.start = start;
            this.length = length;
        }

        Slice<T> slice(long from) { return slice(from, length); }

        Slice<T> slice(long from, long to) {
            int first = (int) (from < 0 ? max(from + length, 0L) : min(from, (long) length));
            int end = (int) (to < 0 ? to + length : min(to, (long) length));
            return new Slice<>(array, start + first, Math.max(end - first, 0));
        }
    }

    static <T> Slice<T> whole(T array) { return new Slice<>(array, 0, Array.getLength(array)); }

    @SuppressWarnings("unchecked") static <T> void append(Slice<T> list, Object item) {
        T longer = (T) Array.newInstance(list.array.getClass().getComponentType(), list.length + 1);
        System.arraycopy(list.array, list.start, longer, 0, list.length);
        Array.set(longer, list.length++, item);
        list.array = longer;
        list.start = 0;
    }

    interface Struct {
        Struct blank();
        void copy(Object source);
        void load(DataInputStream in) throws IOException;
    }

    static <T> T filled(T array, Struct model) {
        Object[] items = (Object[]) array;
        for (int index = 0; index < items.length; index++) {
            if (items[index] == null) items[index] = model.blank();
            else filled(items[index], model);
        }
        return array;
    }

    static void copy(Object target, Object source) {
        if (target instanceof Struct) {
            ((Struct) target).copy(source);
        } else if (target instanceof Object[]) {
            Object[] targets = (Object[]) target, sources = (Object[]) source;
            for (int index = 0; index < sources.length; index++) copy(targets[index], sources[index]);
        } else {
            System.arraycopy(source, 0, target, 0, Array.getLength(source));
        }
    }

    /** Fills a record or an array from deflated bytes in Base64. */
    static <T> T unpack(T target, String... lines) {
        byte[] deflated = Base64.getDecoder().decode(String.join("", lines));
        try (InputStream in = new InflaterInputStream(new ByteArrayInputStream(deflated))) {
            load(target, new DataInputStream(new BufferedInputStream(in, 1 << 16)));
        } catch (IOException error) {
            throw new IllegalStateException(error);
        }
        return target;
    }

    static void load(Object target, DataInputStream in) throws IOException {
        if (target instanceof Struct) ((Struct) target).load(in);
        else if (target instanceof Object[]) for (Object item : (Object[]) target) load(item, in);
        else if (target instanceof float[]) next(target, 4, in).asFloatBuffer().get((float[]) target);
        else if (target instanceof double[]) next(target, 8, in).asDoubleBuffer().get((double[]) target);
        else if (target instanceof long[]) next(target, 8, in).asLongBuffer().get((long[]) target);
        else if (target instanceof int[]) next(target, 4, in).asIntBuffer().get((int[]) target);
        else if (target instanceof short[]) next(target, 2, in).asShortBuffer().get((short[]) target);
        else if (target instanceof byte[]) in.readFully((byte[]) target);
        else for (int index = 0; index < Array.getLength(target); index++) ((boolean[]) target)[index] = in.readBoolean();
    }

    static ByteBuffer next(Object array, int itemSize, DataInputStream in) throws IOException {
        byte[] bytes = new byte[Array.getLength(array) * itemSize];
        in.readFully(bytes);
        return ByteBuffer.wrap(bytes);
    }
}
