using 'main.bicep'

param spokes = ['web', 'data', 'tools']
