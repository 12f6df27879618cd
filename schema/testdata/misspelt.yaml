vertexLabels: [person]

propertyKeys:
  name: {type: String}
  born: {type: Date, cardinality: ONE}
