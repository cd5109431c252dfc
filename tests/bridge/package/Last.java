package weka.classifiers.misc;

import org.example.Memory;
import weka.classifiers.AbstractClassifier;
import weka.core.Instance;
import weka.core.Instances;

/** Always answers the last class, which it keeps in an object from outside weka. */
public class Last extends AbstractClassifier {
    private Memory memory;

    public void buildClassifier(Instances data) {
        memory = new Memory(data.numClasses() - 1);
    }

    public double classifyInstance(Instance row) {
        return memory.value;
    }
}
