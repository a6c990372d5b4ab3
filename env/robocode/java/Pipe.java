import java.io.*;
import java.nio.charset.StandardCharsets;
import java.nio.file.*;
import java.util.*;
import java.util.stream.Stream;

/** The standard streams, to tankq. When tankq ends, however it was stopped, so does this process. */
final class Pipe {
    // Robocode replaces System.in and System.out, so these go round them.
    private final DataInputStream in = new DataInputStream(new BufferedInputStream(new FileInputStream(FileDescriptor.in)));
    private final OutputStream out = new BufferedOutputStream(new FileOutputStream(FileDescriptor.out));
    private final Path home;

    Pipe(Path home) {
        this.home = home;
    }

    String receive() {
        try {
            return in.readUTF();
        } catch (IOException gone) {
            throw exit();
        }
    }

    void receive(byte[] bytes) {
        try {
            in.readFully(bytes);
        } catch (IOException gone) {
            throw exit();
        }
    }

    /** A line of tab-separated fields. */
    void send(Object... fields) {
        StringJoiner line = new StringJoiner("\t", "", "\n");
        for (Object field : fields) line.add(String.valueOf(field).replaceAll("\\p{Cntrl}", " "));
        write(line.toString(), new byte[0], 0);
    }

    void sendFrame(byte[] frame, int length) {
        write("frame\t" + length + "\n", frame, length);
    }

    private synchronized void write(String line, byte[] bytes, int length) {
        try {
            out.write(line.getBytes(StandardCharsets.UTF_8));
            out.write(bytes, 0, length);
            out.flush();
        } catch (IOException gone) {
            throw exit();
        }
    }

    void quit(Object... lastMessage) {
        send(lastMessage);
        throw exit();
    }

    private Error exit() {
        try (Stream<Path> files = Files.walk(home)) {
            files.sorted(Comparator.reverseOrder()).forEach(path -> path.toFile().delete());
        } finally {
            Runtime.getRuntime().halt(0);
            return new AssertionError("halted");
        }
    }
}
