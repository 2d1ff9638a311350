__kernel void ${name}(${arguments}) { ${body} }
