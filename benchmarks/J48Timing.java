import weka.classifiers.trees.J48;
import weka.core.Instances;
import weka.core.converters.ConverterUtils.DataSource;

/** Prints the seconds that J48 takes to build a tree on each file, after a first tree that warms up the JVM. */
public class J48Timing {
    public static void main(String[] files) throws Exception {
        seconds(files[0]);
        for (String file : files) {
            System.out.println(seconds(file));
        }
    }

    static double seconds(String file) throws Exception {
        Instances data = DataSource.read(file);
        data.setClassIndex(data.numAttributes() - 1);
        long start = System.nanoTime();
        new J48().buildClassifier(data);
        return (System.nanoTime() - start) / 1e9;
    }
}
