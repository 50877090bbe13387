import java.io.BufferedReader;
import java.io.FileReader;
import java.lang.management.ManagementFactory;
import java.lang.management.ThreadMXBean;
import weka.classifiers.trees.J48;
import weka.core.Instances;

/** Usage: REPEATS TRAIN TEST [TRAIN TEST ...]. Prints a line for each pair of ARFF files. */
public class J48Folds {
    public static void main(String[] args) throws Exception {
        ThreadMXBean clock = ManagementFactory.getThreadMXBean();
        for (int i = 1; i < args.length; i += 2) {
            Instances train = read(args[i]), test = read(args[i + 1]);
            J48 tree = new J48();
            long least = Long.MAX_VALUE;
            for (int repeat = 0; repeat < Integer.parseInt(args[0]); repeat++) {
                long start = clock.getCurrentThreadCpuTime();
                tree.buildClassifier(train);
                least = Math.min(least, clock.getCurrentThreadCpuTime() - start);
            }
            StringBuilder line = new StringBuilder();
            line.append(least / 1e9 + " " + tree.measureTreeSize() + " " + tree.measureNumLeaves());
            for (int row = 0; row < test.numInstances(); row++) {
                for (double share : tree.distributionForInstance(test.instance(row))) {
                    line.append(" " + share);
                }
            }
            System.out.println(line);
        }
    }

    private static Instances read(String path) throws Exception {
        Instances rows = new Instances(new BufferedReader(new FileReader(path)));
        rows.setClassIndex(rows.numAttributes() - 1);
        return rows;
    }
}
