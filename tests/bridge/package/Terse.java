package weka.classifiers.misc;

import weka.core.Instance;

/** Gives one probability, whatever the number of classes. */
public class Terse extends Last {
    public double[] distributionForInstance(Instance row) {
        return new double[] {1};
    }
}
