import java.util.TreeMap;
import java.util.stream.IntStream;

/** Keeps the JVM's compilers, collector and a thread pool busy. */
public class Words {
	static int countWords(int seed) {
		var counts = new TreeMap<String, Integer>();
		for (int i = 0; i < 200000; i++)
			counts.merge(Integer.toHexString((i * 7919 + seed) % 10007), 1, Integer::sum);
		return counts.size();
	}

	public static void main(String[] arguments) {
		System.out.println(IntStream.range(0, 16).parallel().map(Words::countWords).sum());
	}
}
