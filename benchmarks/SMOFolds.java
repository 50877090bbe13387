import java.lang.management.ManagementFactory;
import java.lang.management.ThreadMXBean;
import java.lang.reflect.Field;
import weka.classifiers.functions.SMO;
import weka.core.Instances;
import weka.core.converters.ConverterUtils.DataSource;

/**
 * Usage: TRAIN TEST [TRAIN TEST ...]. Prints a line for each pair of ARFF files: the seconds, the
 * predictions, and each machine's violation of its optimality conditions, weights and bias.
 */
public class SMOFolds {
    public static void main(String[] args) throws Exception {
        ThreadMXBean clock = ManagementFactory.getThreadMXBean();
        for (int i = 0; i < args.length; i += 2) {
            Instances train = DataSource.read(args[i]), test = DataSource.read(args[i + 1]);
            int attributes = train.numAttributes() - 1;
            train.setClassIndex(attributes);
            test.setClassIndex(attributes);
            SMO smo = new SMO();
            long start = clock.getCurrentThreadCpuTime();
            smo.buildClassifier(train);
            StringBuilder line = new StringBuilder();
            line.append((clock.getCurrentThreadCpuTime() - start) / 1e9);
            for (int row = 0; row < test.numInstances(); row++) {
                line.append(" " + smo.classifyInstance(test.instance(row)));
            }
            Object[][] machines = (Object[][]) field(smo, "m_classifiers");
            for (int a = 0; a < train.numClasses(); a++) {
                for (int b = a + 1; b < train.numClasses(); b++) {
                    double low = (double) field(machines[a][b], "m_bLow");
                    line.append(" " + (low - (double) field(machines[a][b], "m_bUp")));
                    double[] weights = new double[attributes];
                    int[] places = smo.sparseIndices()[a][b];
                    for (int k = 0; k < places.length; k++) {
                        weights[places[k]] = smo.sparseWeights()[a][b][k];
                    }
                    for (double weight : weights) {
                        line.append(" " + weight);
                    }
                    line.append(" " + -smo.bias()[a][b]);
                }
            }
            System.out.println(line);
        }
    }

    private static Object field(Object owner, String name) throws Exception {
        Field field = owner.getClass().getDeclaredField(name);
        field.setAccessible(true);
        return field.get(owner);
    }
}
